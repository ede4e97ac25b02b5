static inline float scaled(float value, float by) { return value * by; }
