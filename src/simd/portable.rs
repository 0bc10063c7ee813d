//! The reference kernels, which the compiler vectorises for the baseline instruction set.

pub fn products(left: &[i16], right: &[i16], length: usize, out: &mut [i32]) {
    let pairs = right.chunks_exact(length).flat_map(|b| left.chunks_exact(length).map(move |a| (a, b)));
    for (out, (a, b)) in out.iter_mut().zip(pairs) {
        *out = dot(a, b);
    }
}

/// The dot product over the shorter length.
pub fn dot(a: &[i16], b: &[i16]) -> i32 {
    a.iter().zip(b).fold(0, |sum: i32, (&a, &b)| sum.wrapping_add(i32::from(a) * i32::from(b)))
}
