#include "graph/expression.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace cv::ocl4dnn_ext {
namespace {

const Expression x = Expression::input(0);
const Expression y = Expression::input(1);

Expression raised(const Expression& base, float exponent) {
    return apply(Function::Power, {base, exponent});
}

TEST(Expression, HasOneFormForItsUsualSpellings) {
    EXPECT_EQ(x + y * -1.0F, x - y);
    EXPECT_EQ(-1.0F * y + x, x - y);
    EXPECT_EQ(raised(y, -0.5F) * x, x / apply(Function::Sqrt, {y}));
    EXPECT_EQ(raised(x * 1.0F + 0.0F, 2), x * x);
    EXPECT_EQ((Expression(2) * 3.0F) * x, x * 6.0F);
    EXPECT_FALSE(x - y == y - x);
    EXPECT_EQ(((x - y) * (x - y)).steps().size(), 2U);
}

TEST(Expression, SubstitutesAndCuts) {
    const Expression chain = apply(Function::Exp, {x * 2.0F}) + y;
    EXPECT_FLOAT_EQ(chain.of({x - 1.0F, x})({1.5F}), std::exp(1.0F) + 1.5F);
    EXPECT_EQ(chain.after(0), apply(Function::Exp, {x}) + y);
}

TEST(Expression, IsARectifierOnlyWithConstantsInThatOrder) {
    const Expression relu = apply(Function::LeakyRelu, {x, 0.1F});
    const Rectifier both = apply(Function::Clip, {relu, -1.0F, 6.0F}).asRectifier().value();
    EXPECT_EQ(std::tuple(both.slope, both.low, both.high), std::tuple(0.1F, -1.0F, 6.0F));
    EXPECT_TRUE(x.asRectifier());
    for (const Expression& other : {y, apply(Function::LeakyRelu, {x, y}), apply(Function::LeakyRelu, {relu, 0.5F}),
                                    relu * 2.0F, apply(Function::Clip, {x, 0.0F, y}),
                                    apply(Function::LeakyRelu, {apply(Function::Clip, {x, -1.0F, 1.0F}), 0.5F})})
        EXPECT_FALSE(other.asRectifier());
}

TEST(Expression, KnowsWhereRoundingDecidesItsResult) {
    const auto errorOf = [](const Expression& expression, float value) {
        return expression.withError({{value, 1e-4F}}).error;
    };
    EXPECT_NEAR(errorOf(x * 10.0F, 0.5F), 1e-3, 5e-5);
    EXPECT_EQ(errorOf(apply(Function::Floor, {x}), 0.5F), 0);
    EXPECT_EQ(errorOf(apply(Function::Floor, {x}), 0.99999F), 1);
    EXPECT_EQ(errorOf(1.0F / x, 1e-5F), infinity);
    EXPECT_EQ(errorOf(apply(Function::Sqrt, {x}), 1e-5F), infinity);
}

} // namespace
} // namespace cv::ocl4dnn_ext
