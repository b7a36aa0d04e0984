#include "known_parameters.hpp"

#include <string_view>

namespace cv::ocl4dnn_ext {
namespace {

// What importers leave on any layer: their own notes, and Caffe's settings for training and for filling weights.
constexpr std::string_view anywhere =
    "has_dynamic_shapes depth torch_index consumed_inputs T engine type value min max "
    "mean std sparse variance_norm";

constexpr std::string_view windows = "kernel kernel_size kernel_h kernel_w stride stride_h stride_w pad pad_h pad_w "
                                     "pad_t pad_l pad_b pad_r pad_mode dilation dilation_h dilation_w";

struct Known {
    std::string_view types;
    std::string_view names;
};

// A type that is not here has no parameters, shows them all in public fields, or is learnt by running the stock layer.
constexpr Known known[] = {
    {"Convolution Deconvolution Pooling", windows},
    {"Convolution Deconvolution", "num_output group bias_term axis force_nd_im2col use_winograd adj adj_h adj_w"},
    {"Deconvolution", "output_padding output_shape"},
    {"Pooling", "pool global_pooling global_pooling_d global_pooling_h global_pooling_w ceil_mode ave_pool_padded_area "
                "round_mode count_include_pad storage_order indices_blob_id axes keepdims reduce"},
    {"MaxUnpool", "pool_k_h pool_k_w pool_stride_h pool_stride_w pool_pad_h pool_pad_w kernel_size stride pad "
                  "indices_blob_id"},
    {"InnerProduct", "num_output bias_term axis alpha beta transA transB broadcast transpose is_matmul"},
    {"Gemm MatMul", "transA transB alpha beta constB constC have_bias real_ndims_C broadcast"},
    {"BatchNorm",
     "eps epsilon has_weight has_bias scale_bias use_global_stats moving_average_fraction momentum spatial "
     "is_test training_mode"},
    {"Scale Shift", "axis num_axes bias_term has_bias mode broadcast"},
    {"Eltwise", "operation op coeff stable_prod_grad output_channels_mode axis broadcast"},
    {"NaryEltwise", "operation axis broadcast"},
    {"Softmax SoftMax", "axis log_softmax"},
    {"Normalize NormalizeBBox", "p eps across_spatial channel_shared start_axis end_axis axis"},
    {"LRN", "norm_region local_size size alpha beta bias k norm_by_size"},
    {"MVN", "normalize_variance across_channels eps epsilon"},
    {"InstanceNormalization", "epsilon"},
    {"GroupNormalization", "epsilon num_groups"},
    {"LayerNormalization", "epsilon axis hasBias stash_type"},
    {"Reduce", "reduce axes keepdims noop_with_empty_axes deleted_dims target_dims"},
    {"Arg", "op axis keepdims select_last_index"},
    {"Concat", "axis padding concat_dim dimension"},
    {"Permute", "order perm"},
    {"Padding", "paddings input_dims mode pad"},
    {"ShuffleChannel", "group"},
    {"Reorg", "reorg_stride"},
    {"DepthToSpace SpaceToDepth", "blocksize mode"},
    {"Gather", "axis real_ndims"},
    {"Gelu GeluApproximation", ""},
    {"LSTM GRU", "hidden_size direction bidirectional layout"},
    {"LSTM", "is_onnx reverse use_timestamp_dim produce_cell_output forget_bias use_cell_clip cell_clip use_peephole "
             "activations clip input_forget"},
    {"GRU", "linear_before_reset"},
    {"Region",
     "classes anchors coords thresh nms_threshold classfix softmax softmax_tree logistic scale_x_y new_coords"},
    {"DetectionOutput",
     "num_classes share_location background_label_id nms_threshold top_k eta keep_top_k confidence_threshold code_type "
     "variance_encoded_in_target loc_pred_transposed normalized_bbox group_by_classes clip output_directory "
     "output_name_prefix output_format label_map_file name_size_file num_test_image"},
    // SSD's Caffe draws and saves its detections by these.
    {"DetectionOutput",
     "visualize visualize_threshold save_file scale mirror crop_size mean_file mean_value force_color "
     "force_gray prob resize_mode height width height_scale width_scale interp_mode pad_mode pad_value"},
};

bool lists(std::string_view words, const std::string& word) {
    return (" " + std::string(words) + " ").find(" " + word + " ") != std::string::npos;
}

} // namespace

bool isKnownParameter(const std::string& type, const std::string& name) {
    bool isListed = false;
    for (const Known& each : known) {
        if (!lists(each.types, type))
            continue;
        if (lists(each.names, name))
            return true;
        isListed = true;
    }
    return !isListed || lists(anywhere, name);
}

} // namespace cv::ocl4dnn_ext
