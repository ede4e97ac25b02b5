format: 1
op: Letterbox
doc: Scales a camera image to fit a square, centres it on grey, and makes it floats from 0 to 1, channels first.
inputs: {image: uint8}
attrs:
  side: int
  grey: {type: float, default: 114}
let:
  size: image.shape[1:3]
  scaled: (size * side + max(size) / 2) / max(size)
  margin: (side - scaled) / 2
where:
  - require: image.rank == 4 and side > 0 and min(size) > 0 and min(scaled) > 0
    because: The image must be [batch, height, width, channels], and must not shrink to nothing.
outputs:
  y: {dtype: float32, shape: "[image.shape[0], image.shape[3], side, side]"}
compute: |
  y[n, c, p...] = all(p >= margin) and all(p < margin + scaled) ? {
    # Bilinear, with pixels' centres at halves.
    let at = clamp((float32(p - margin) + 0.5) * size / scaled - 0.5, 0, size - 1)
    let corner = saturate<int32>(at)
    let blend = sum<float32>(k... < [2, 2]) {
      product(1 - abs(at - corner - k)) * (image[n, (corner + k)..., c] else 0)
    }
    blend / 255
  } : grey / 255
onnx: {domain: example.vision}
tests:
  - given: {image: "uint8[1,1,2,1] = [0, 204]"}
    attrs: {side: 4, grey: 255}
    expect: {y: "float32[1,1,4,4] = [repeat(1, 4)..., 0, 0.2, 0.6, 0.8, 0, 0.2, 0.6, 0.8, repeat(1, 4)...]"}
  - given: {image: "uint8[1,1,100,3]"}
    attrs: {side: 4}
    refused: shrink to nothing
