// user_program MODEL CONFIG: runs a network that takes 16x16 pictures on the device and on the CPU.
#include <opencv2/ocl4dnn_ext.hpp>

#include <iostream>

int main(int count, char** arguments) {
    if (count != 3)
        return 2;
    cv::dnn::Net onCpu = cv::dnn::readNet(arguments[1], arguments[2]);
    cv::dnn::Net onDevice = cv::dnn::readNet(arguments[1], arguments[2]);
    cv::ocl4dnn_ext::accelerate(onDevice);

    cv::Mat blob(std::vector<int>{1, 3, 16, 16}, CV_32F);
    cv::randu(blob, -1, 1);
    onCpu.setInput(blob);
    onDevice.setInput(blob);
    const double error = cv::norm(onDevice.forward(), onCpu.forward(), cv::NORM_INF);
    std::cout << error << ' ' << cv::ocl4dnn_ext::report(onDevice).launches << '\n';
}
