#include "perf/recurrent_rows.hpp"

#include "support/recurrent_networks.hpp"

namespace perf {

std::string RecurrentRow::id() const {
    return type + "-" + std::to_string(hidden) + "-" + std::to_string(batch);
}

support::NetBuilder RecurrentRow::network() const {
    support::NetBuilder builder;
    const support::RecurrentSizes sizes{hidden, hidden, batch, 0};
    if (type == "lstm")
        addLstm(builder, "layer", builder.input(), sizes);
    else
        addRnn(builder, "layer", builder.input(), sizes, hidden);
    builder.add("Identity", "result", {support::outputOf("layer", type == "vanilla" ? 1 : 0)});
    return builder;
}

std::vector<RecurrentRow> recurrentRows() {
    std::vector<RecurrentRow> rows;
    const auto add = [&](const std::string& type, const std::vector<int>& hiddens, const std::vector<int>& batches,
                         int steps) {
        for (const int hidden : hiddens)
            for (const int batch : batches)
                rows.push_back({type, hidden, batch, steps});
    };
    add("vanilla", {1760, 2048, 2560}, {16, 32, 64, 128}, 50);
    add("vanilla+output", {1760, 2048, 2560}, {16, 32, 64, 128}, 50);
    add("lstm", {512, 1024, 2048, 4096}, {16, 32, 64, 128}, 25);
    add("lstm", {1536}, {8, 16, 32}, 50);
    add("lstm", {256}, {16, 32, 64}, 150);
    return rows;
}

} // namespace perf
