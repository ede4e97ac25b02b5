static void KERNEL(gain)(const float* x, float* y, float by, void* scratch, int size) {
  float* buffer = scratch;
  for (int k = 0; k < size; ++k) {
    buffer[k % BUFFERED] = scaled(x[k], by);
    y[k] = buffer[k % BUFFERED];
  }
}
