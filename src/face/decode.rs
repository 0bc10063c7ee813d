//! Bytes to a grey picture. The format is told by content alone.

use std::io::Cursor;
use std::panic::catch_unwind;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::Refusal;
use super::picture::Picture;

/// The most pixels that one image may have.
pub const MAX_PIXELS: u64 = 120_000_000;

pub(super) fn decode(bytes: &[u8]) -> Result<Picture, Refusal> {
    let format = format_of(bytes)?;
    catch_unwind(|| decode_as(bytes, format)).unwrap_or_else(|_| Err(Refusal::Damaged("its decoder failed".into())))
}

fn format_of(bytes: &[u8]) -> Result<ImageFormat, Refusal> {
    match (bytes.get(4..12), image::guess_format(bytes)) {
        _ if bytes.is_empty() => Err(Refusal::Empty),
        (Some(b"ftypavif" | b"ftypavis"), _) => Err(Refusal::UnsupportedFormat("AVIF".into())),
        (Some(b"ftypheic" | b"ftypheix" | b"ftyphevc" | b"ftypmif1" | b"ftypmsf1"), _) => {
            Err(Refusal::UnsupportedFormat("HEIC".into()))
        }
        (_, Ok(format)) if format.reading_enabled() => Ok(format),
        (_, Ok(format)) => Err(Refusal::UnsupportedFormat(format!("{format:?}").to_uppercase())),
        (_, Err(_)) => Err(Refusal::NotAnImage),
    }
}

fn decode_as(bytes: &[u8], format: ImageFormat) -> Result<Picture, Refusal> {
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder()?;
    let (width, height) = decoder.dimensions();
    match u64::from(width) * u64::from(height) {
        0 => return Err(Refusal::Damaged("it has no pixels".into())),
        pixels if pixels > MAX_PIXELS => return Err(Refusal::TooLarge),
        _ => {}
    }
    // The JPEG decoder would fill the missing part with grey and report nothing.
    if format == ImageFormat::Jpeg && !jpeg_is_whole(bytes) {
        return Err(Refusal::Damaged("the JPEG has no end marker".into()));
    }
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    Ok(Picture::new(DynamicImage::from_decoder(decoder)?, orientation))
}

/// Whether an end marker follows the first scan. Header segments are stepped over, because an EXIF
/// thumbnail has an end marker of its own.
fn jpeg_is_whole(mut bytes: &[u8]) -> bool {
    loop {
        bytes = match bytes {
            [0xFF, 0xDA, scans @ ..] => return scans.windows(2).rev().any(|pair| pair == [0xFF, 0xD9]),
            [0xFF, 0xC0..=0xCF | 0xDB..=0xFE, high, low, ..] => {
                bytes.get(2 + usize::from(u16::from_be_bytes([*high, *low]))..).unwrap_or_default()
            }
            [_, rest @ ..] => rest,
            [] => return false,
        };
    }
}

impl From<ImageError> for Refusal {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::Limits(_) => Self::TooLarge,
            error => Self::Damaged(error.to_string()),
        }
    }
}
