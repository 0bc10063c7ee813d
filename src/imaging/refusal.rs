//! Why one image of a set was left out.

use image::ImageError;

use super::Detection;

/// The most images that one request may come to.
pub const MAX_IMAGES: usize = 1_000;
/// The most pixels along one side of an image.
pub(super) const MAX_SIDE: u32 = 40_000;
/// How many times longer than wide, or wider than long, an image may be.
pub(super) const MAX_ELONGATION: u32 = 50;
/// The most pixels that one image may have.
pub const MAX_PIXELS: u64 = 120_000_000;
/// The fewest pixels that a face may have from one side of its frame to the other.
pub const MIN_FACE_WIDTH: u32 = 16;

/// The reason that an image is not used. The rest of its set still is.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Refusal {
    /// No bytes at all.
    #[error("the file is empty")]
    Empty,
    /// Not recognisable as any image format.
    #[error("this is not an image; send JPEG, PNG, WebP, TIFF, BMP, GIF or PGM")]
    NotAnImage,
    /// An image in a format that has no decoder here.
    #[error("{0} images are not supported; export the photo as JPEG or PNG and send that")]
    UnsupportedFormat(String),
    /// A sound file in a known format, with a colour model or a compression that has no decoder here.
    #[error("this kind of file is not supported ({0}); export the photo as JPEG or PNG and send that")]
    UnsupportedFeature(String),
    /// A video file.
    #[error("this is a video; give it to the `facespan` command, which sends its frames, or send them as a zip")]
    Video,
    /// An archive's entry that is encrypted, or compressed in a rare way.
    #[error("this entry cannot be unpacked ({0}); make an ordinary zip without a password")]
    UnreadableEntry(String),
    /// Cut short or corrupt.
    #[error("the file is cut short or damaged: {0}")]
    Damaged(String),
    /// More pixels than [`MAX_PIXELS`].
    #[error("the image is over the limit of {} megapixels; scale it down", MAX_PIXELS / 1_000_000)]
    TooLarge,
    /// A strip, or an image with a very long side.
    #[error("a {0}×{1} image is too long; a side is at most {MAX_SIDE} pixels, and {MAX_ELONGATION} times the other")]
    TooLong(u32, u32),
    /// Too few pixels on the face to tell people apart.
    #[error("the face is {0} pixels wide and at least {min} are needed", min = MIN_FACE_WIDTH)]
    TooSmall(u32),
    /// An aligned gallery got something that cannot be a face frame.
    #[error(
        "a {0}×{1} image is not an aligned face crop, which is about 7:8; \
         give its eyes, or use a gallery whose alignment is `detect`"
    )]
    NotAligned(u32, u32),
    /// The given eyes cannot be right.
    #[error("the eyes must lie inside the {0}×{1} image, in pixels from its top-left corner")]
    EyesOutside(u32, u32),
    /// A photo came without eyes, and there is no detector to find them.
    #[error("there is no detector to find the face in this photo")]
    NoDetector,
    /// The detector found nothing, and neither did the rest of the set give a place.
    #[error("no face was found; it should face the camera and be at least 32 pixels wide")]
    NoFace,
    /// Nothing tells which of these faces is meant.
    #[error("it is unclear which face is meant; choose one with `face`, by index or box: {}", list(.0))]
    SeveralFaces(Vec<Detection>),
    /// The caller's choice does not single out one of these faces.
    #[error("`face` does not name exactly one of this image's faces, which are {}", list(.0))]
    NoSuchFace(Vec<Detection>),
    /// The only face belongs to someone whom other images show beside the person who is followed.
    #[error("this face is not the person who is followed through the set, but someone seen beside them")]
    AnotherPerson,
    /// The face is not that of the person whom the rest of an enrolment shows.
    #[error("this face does not match the subject's other images, so it may be someone else's")]
    Stray,
    /// One flat tone where the face should be.
    #[error("the face region is one flat tone")]
    Blank,
    /// The same image came earlier in the set.
    #[error("the same image came earlier in the set, and counts once")]
    Repeated,
}

impl Refusal {
    /// A stable name for programs and metrics.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Empty => "empty",
            Self::NotAnImage => "not-an-image",
            Self::UnsupportedFormat(_) | Self::UnsupportedFeature(_) => "unsupported-format",
            Self::Video => "video",
            Self::UnreadableEntry(_) => "unreadable-entry",
            Self::Damaged(_) => "damaged",
            Self::TooLarge | Self::TooLong(..) => "too-large",
            Self::TooSmall(_) => "too-small",
            Self::NotAligned(..) => "not-aligned",
            Self::EyesOutside(..) => "eyes-outside",
            Self::NoDetector => "no-detector",
            Self::NoFace => "no-face",
            Self::SeveralFaces(_) => "several-faces",
            Self::NoSuchFace(_) => "no-such-face",
            Self::AnotherPerson | Self::Stray => "another-person",
            Self::Blank => "blank",
            Self::Repeated => "repeated",
        }
    }

    /// What a decoder's panic comes to.
    pub(super) fn decoder_failed() -> Self {
        Self::Damaged("its decoder failed".into())
    }

    /// For a file that ends before its face does.
    pub(crate) fn cut_short() -> Self {
        Self::Damaged("the last rows of the JPEG are missing, and the rest shows no whole face".into())
    }

    /// The faces that the caller may choose from, if that would help.
    pub fn faces(&self) -> &[Detection] {
        match self {
            Self::SeveralFaces(faces) | Self::NoSuchFace(faces) => faces,
            _ => &[],
        }
    }
}

impl From<ImageError> for Refusal {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::Limits(_) => Self::TooLarge,
            ImageError::Unsupported(cause) => Self::UnsupportedFeature(cause.to_string()),
            error => Self::Damaged(error.to_string()),
        }
    }
}

fn list(faces: &[Detection]) -> String {
    let entry = |(index, face): (usize, &Detection)| format!("{index} at {:.0?}", face.bounds.0);
    faces.iter().enumerate().map(entry).collect::<Vec<_>>().join(", ")
}
