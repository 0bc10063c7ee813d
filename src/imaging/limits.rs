//! The limits on an image's size and shape, and decoders that keep to them.

use std::io::Cursor;

use image::{ImageDecoder, ImageFormat, ImageReader, Limits};

use super::refusal::{MAX_ELONGATION, MAX_PIXELS, MAX_SIDE, Refusal};

/// What a decoder may allocate for a file's profiles, text and rows, which can be compressed a thousandfold.
const METADATA_BYTES: u64 = 16 << 20;
/// Room for an image of 16-bit colour with alpha, and a copy.
const BYTES_PER_PIXEL: u64 = 16;

/// The number of pixels in an image of this size, if it is within the limits.
pub(super) fn check_size((width, height): (u32, u32)) -> Result<u64, Refusal> {
    let (short, long) = (width.min(height), width.max(height));
    match u64::from(width) * u64::from(height) {
        0 => Err(Refusal::Damaged("it has no pixels".into())),
        pixels if pixels > MAX_PIXELS => Err(Refusal::TooLarge),
        _ if long > MAX_SIDE || long.div_ceil(MAX_ELONGATION) > short => Err(Refusal::TooLong(width, height)),
        pixels => Ok(pixels),
    }
}

/// What a decoder may allocate for an image of so many pixels.
pub(super) fn allowance(pixels: u64) -> Limits {
    let mut limits = Limits::default();
    limits.max_alloc = Some(METADATA_BYTES + BYTES_PER_PIXEL * pixels);
    limits
}

/// Reads a file's header and checks its size. A frame or a tile cannot then claim to be far larger than its image.
pub(super) fn open(file: &[u8], format: ImageFormat) -> Result<impl ImageDecoder, Refusal> {
    let mut reader = ImageReader::with_format(Cursor::new(file), format);
    // Only the PNG decoder unpacks anything along with the header.
    if format == ImageFormat::Png {
        reader.limits(allowance(0));
    }
    let mut decoder = reader.into_decoder()?;
    decoder.set_limits(allowance(check_size(decoder.dimensions())?))?;
    Ok(decoder)
}
