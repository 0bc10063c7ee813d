//! The limit on an image's size, and the decoder options that go with it.

use zune_jpeg::ImageInfo;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::picture::Colour;
use super::refusal::{MAX_PIXELS, Refusal};

/// A progressive JPEG is held whole while it is decoded, so beyond this its colour would not fit the default budget.
const MAX_PROGRESSIVE_COLOUR_PIXELS: u64 = 64_000_000;

pub(crate) fn check_size((width, height): (u32, u32)) -> Result<(), Refusal> {
    match u64::from(width) * u64::from(height) {
        0 => Err(Refusal::Damaged("it has no pixels".into())),
        1..=MAX_PIXELS => Ok(()),
        _ => Err(Refusal::TooLarge),
    }
}

/// Sides are not limited here, since [`check_size`] limits the area.
pub(crate) fn jpeg_options() -> DecoderOptions {
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    options.set_strict_mode(false).jpeg_set_out_colorspace(ColorSpace::Luma)
}

/// How a JPEG is decoded when `wanted` is asked for.
pub(super) fn jpeg_colour(info: &ImageInfo, wanted: Colour) -> Colour {
    let is_huge = u64::from(info.width) * u64::from(info.height) > MAX_PROGRESSIVE_COLOUR_PIXELS;
    if is_huge && info.sof.is_progressive() { Colour::Dropped } else { wanted }
}
