//! Integer inner loops, with the instruction set chosen at run time. All versions give the same bits.

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2;
mod portable;

pub use portable::dot;

/// Vectors given to [`products`] are padded with zeros to a multiple of this many values.
pub const LANES: usize = 16;

/// Writes the dot product of vector `i` of `left` and vector `j` of `right` to `out[j * rows + i]`,
/// where `rows` is the number of vectors in `left`.
///
/// Both hold vectors of `length` values end to end. Sums wrap, so they are exact while the product of
/// two vectors' norms is under 2³¹.
pub fn products(left: &[i16], right: &[i16], length: usize, out: &mut [i32]) {
    assert!(length.is_multiple_of(LANES) && out.len() == (left.len() / length) * (right.len() / length));
    #[cfg(target_arch = "x86_64")]
    if let Some(cpu) = avx2::Avx2::detect() {
        return cpu.products(left, right, length, out);
    }
    portable::products(left, right, length, out);
}
