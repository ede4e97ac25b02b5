format: 1
target: device
doc: What every target that runs on hardware extends. Its rules turn quantised ONNX into integer layers.
phases: [simplify, legalize, specialize]
