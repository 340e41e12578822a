// The builtin stands for get_local_id(0), so that no OpenCL library is needed.
kernel void relu(global const float *input, global float *output) {
  unsigned i = __builtin_amdgcn_workitem_id_x();
  output[i] = input[i] > 0 ? input[i] : 0;
}
