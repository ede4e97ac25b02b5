format: 1
rule: npu-gather
doc: A U85's DMA picks the pixels of each row by their indices. Axes that share the indices move behind the one that is picked.
phase: legalize
targets: [ethos-u85]
priority: 1
match: y = (tfl.Gather | Gather | GatherND)(x, indices, **_) | tfl.EmbeddingLookup(indices, x, **_)
let:
  batch: node.batch_dims else 0
  axis: node.axis else batch
  size: x.shape[axis]
  parts: "[product(x.shape[:batch]), product(x.shape[batch:axis]), size, product(x.shape[axis + 1:])]"
  limits: '[y.op in ["Gather", "GatherND"] ? -size : 0, size - 1]'
  reach: "[min(values(bounds(indices)[0])), max(values(bounds(indices)[1]))]"
where:
  - require: y.dtype == x.dtype and x.dtype in [bool, dtypes...] and len(npu_scales(x)) <= 1
    because: It must pick integers of at most 32 bits, with at most one scale, and keep their type.
  - require: y.op != "GatherND" or indices.shape[-1] == 1
    because: Each index must be one coordinate.
rewrite: |
  let wide = indices.dtype in [int32, int64] ? indices : Cast(indices, to=int32)
  let checked = is_within(reach, limits...) ? wide : npu.CheckIndices(wide, limits=limits)[0]
  let words = Reshape(checked.dtype == int32 ? checked : Cast(checked, to=int32), shape=any_image(indices))
  let places = limits[0] == 0 or reach[0] >= 0 ? words : {
    let turns = npu.Logic(npu.Logic(npu_word(0), words, mode="greater"), npu_word(size), mode="and")
    npu.Elementwise(turns, words, mode="add")
  }
  let rows = parts[1] == 1 ? x : Transpose(Reshape(x, shape=parts), perm=[0, 2, 1, 3])
  let picked = npu.Gather(Reshape(rows, shape=[1, parts[0], size, parts[1] * parts[3]]), places)
  Reshape(parts[1] == 1 ? picked : Transpose(Reshape(picked, shape=[parts[0], -1, parts[1], parts[3]]), perm=[0, 2, 1, 3]),
          shape=y.shape)
tests:
  - given: &table {x: "const int8[9,5] q(0.5, 1)", indices: "int32[4] in [0, 8]"}
    graph: tfl.EmbeddingLookup(indices, x)
    becomes: Reshape(npu.Gather(_, Reshape(npu.CheckIndices(indices, limits=[0, 8]))))
  - given: {x: "int16[2,3,4,2]", indices: "int32[2,5] in [0, 3]"}
    graph: tfl.Gather(x, indices, axis=2, batch_dims=1)
  - given: {x: "int32[4,2]", indices: "int64[3,2] in [-4, 3]"}
    graph: Gather(x, indices)
  - given: {x: "int8[4,2]", indices: "const int64[2,1] = [3, 0]"}
    graph: GatherND(x, indices)
    becomes: Reshape(npu.Gather(_, const _))
  - given: *table
    graph: tfl.EmbeddingLookup(indices, x, to=float32)
    refused: keep their type
  - given: {x: "int8[4,2]", indices: "int64[3,2] in [0, 1]"}
    graph: GatherND(x, indices)
    refused: one coordinate
---
rule: npu-scatter-by-gathering
doc: If each place gets at most one update, it can pick that update, or else a row of zeros.
phase: legalize
targets: [ethos-u85]
match: y = tfl.ScatterNd(const indices, updates, shape=shape)
let:
  sizes: shape[:indices.shape[-1]]
  count: product(indices.shape[:-1])
  coordinates: reshape(indices, [count, len(sizes)])
  places: values(tensor<int64>(k < count) { offset_of([coordinates[k, d] for d < len(sizes)], sizes) })
  sources: |
    {
      var found: int32[product(sizes)] = count
      for k < count { found[places[k]] = k }
      found
    }
where:
  - require: y.dtype in dtypes and y.size > 0 and count > 0 and y.quant == updates.quant and len(npu_scales(y)) <= 1
    because: It must move some integers of at most 32 bits, and keep their quantisation.
  - require: sum<int32>(k < sources.size) { int(sources[k] < count) } == count
    because: No two updates may go to one place.
rewrite: |
  let rows = Reshape(updates, shape=[count, -1])
  let zeros = with_quant(tensor<y.dtype>(_... < [1, rows.shape[1]]) { zero_of(y) }, updates.quant)
  Reshape(tfl.Gather(Concat(rows, zeros, axis=0), sources), shape=shape)
tests:
  - given: {indices: "const int32[2,2] = [1, 2, 0, 1]", updates: "int8[2,3] q(0.5, 0)"}
    graph: tfl.ScatterNd(indices, updates, shape=[2, 4, 3], quant=updates.quant)
  - given: {indices: "const int32[2,1] = [1, 1]", updates: "int32[2,3]"}
    graph: tfl.ScatterNd(indices, updates, shape=[2, 3])
    refused: No two updates
  - given: {indices: "const int32[1,1] = [1]", updates: "float32[1]"}
    graph: tfl.ScatterNd(indices, updates, shape=[2])
    refused: some integers
