func.func @sample(%x: f32, %y: f32, %n: i32) -> (f32, f32, i32) {
  %wide = arith.extf %x : f32 to f64
  %back = arith.truncf %wide : f64 to f32
  %minus = arith.negf %y : f32
  %first = arith.addf %minus, %back : f32
  %again = arith.subf %x, %y : f32
  %product = arith.mulf %first, %again : f32
  %flagged = arith.subf %x, %y fastmath<fast> : f32
  %zero = arith.subi %n, %n : i32
  return %product, %flagged, %zero : f32, f32, i32
}
