//! Bytes to a picture. The format is told by content alone.

use std::io::Cursor;
use std::panic::catch_unwind;

use image::metadata::Orientation;
use image::{DynamicImage, GrayImage, ImageDecoder, ImageError, ImageFormat, ImageReader};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;

use super::limits::{check_size, jpeg_colour, jpeg_options};
use super::picture::{Colour, Picture};
use super::{Refusal, footprint};

pub(crate) fn decode(bytes: &[u8], colour: Colour) -> Result<Picture, Refusal> {
    let format = format_of(bytes)?;
    catch_unwind(|| decode_as(bytes, format, colour)).unwrap_or_else(|_| Err(decoder_failed()))
}

/// What a decoder's panic comes to.
pub(crate) fn decoder_failed() -> Refusal {
    Refusal::Damaged("its decoder failed".into())
}

/// Whether a file starts as MP4, QuickTime, Matroska, WebM, AVI, MPEG or Y4M video does.
pub fn is_video(start: &[u8]) -> bool {
    let has = |at: usize, mark: &[u8]| start.get(at..).is_some_and(|rest| rest.starts_with(mark));
    let is_transport_stream = |at: usize, packet: usize| (0..4).all(|n| has(at + n * packet, b"G"));
    let is_movie = [b"ftyp", b"moov", b"mdat", b"wide"].iter().any(|atom| has(4, *atom)) && heif_name(start).is_none();
    let has_signature = [&b"\x1A\x45\xDF\xA3"[..], b"\0\0\x01\xBA", b"YUV4MPEG2"].iter().any(|mark| has(0, mark));
    image::guess_format(start).is_err()
        && (is_movie || has_signature || has(8, b"AVI ") || is_transport_stream(0, 188) || is_transport_stream(4, 192))
}

/// Still pictures come in the container of MP4 too.
fn heif_name(bytes: &[u8]) -> Option<&'static str> {
    match bytes.get(4..12)?.strip_prefix(b"ftyp")? {
        b"avif" | b"avis" => Some("AVIF"),
        b"heic" | b"heix" | b"heim" | b"heis" | b"hevc" | b"hevx" | b"mif1" | b"msf1" => Some("HEIC"),
        _ => None,
    }
}

fn format_of(bytes: &[u8]) -> Result<ImageFormat, Refusal> {
    match (heif_name(bytes), image::guess_format(bytes)) {
        _ if bytes.is_empty() => Err(Refusal::Empty),
        (Some(name), _) => Err(Refusal::UnsupportedFormat(name.into())),
        _ if is_video(bytes) => Err(Refusal::Video),
        (_, Ok(format)) if format.reading_enabled() => Ok(format),
        (_, Ok(format)) => Err(Refusal::UnsupportedFormat(format!("{format:?}").to_uppercase())),
        (_, Err(_)) => Err(Refusal::NotAnImage),
    }
}

fn decode_as(bytes: &[u8], format: ImageFormat, colour: Colour) -> Result<Picture, Refusal> {
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder()?;
    check_size(decoder.dimensions())?;
    let _turn = footprint::take_turn(bytes, decoder.dimensions(), colour);
    // The JPEG decoder would fill the missing part with grey and report nothing.
    if format == ImageFormat::Jpeg && !jpeg_is_whole(bytes) {
        return Err(Refusal::Damaged("the JPEG has no end marker".into()));
    }
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    match (format == ImageFormat::Jpeg).then(|| camera_jpeg(bytes, orientation, colour)).flatten() {
        Some(picture) => Ok(picture),
        None => Ok(Picture::new(DynamicImage::from_decoder(decoder)?, orientation, colour)),
    }
}

/// A camera's JPEG stores grey and colour apart, as a picture does. Grey alone takes half the time or less.
fn camera_jpeg(bytes: &[u8], orientation: Orientation, colour: Colour) -> Option<Picture> {
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), jpeg_options());
    decoder.decode_headers().ok()?;
    let info = decoder.info().filter(|_| decoder.input_colorspace() == Some(ColorSpace::YCbCr))?;
    if jpeg_colour(&info, colour) == Colour::Dropped {
        let grey = GrayImage::from_raw(info.width.into(), info.height.into(), decoder.decode().ok()?)?;
        return Some(Picture::new(grey.into(), orientation, Colour::Dropped));
    }
    let options = jpeg_options().jpeg_set_out_colorspace(ColorSpace::YCbCr);
    let samples = JpegDecoder::new_with_options(ZCursor::new(bytes), options).decode().ok()?;
    Some(Picture::of_ycbcr(&samples, info.width.into(), orientation))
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
