# Every key of a lemma.
format: 1
lemma: frozen-halving
doc: A shift divides a number that is not negative.
cases: {count: [1, 2]}
takes: {a: int8}
let: {divisor: 1 << count}
assume: a >= 0
holds: a >> count == a / divisor
