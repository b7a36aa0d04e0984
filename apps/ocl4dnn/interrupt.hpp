#pragma once

namespace tool {

// As a shell gives for a program that Ctrl-C ended.
constexpr int interruptedStatus = 130;

// From now on Ctrl-C only asks the command to stop. A second one ends the process at once.
void catchInterrupt();
bool isInterrupted();

} // namespace tool
