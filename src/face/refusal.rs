//! Why one image of a set was left out.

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
    /// Cut short or corrupt.
    #[error("the file is cut short or damaged: {0}")]
    Damaged(String),
    /// More pixels than [`MAX_PIXELS`](super::MAX_PIXELS).
    #[error("the image is over the limit of {} megapixels; scale it down", super::MAX_PIXELS / 1_000_000)]
    TooLarge,
    /// Too few pixels on the face to tell people apart.
    #[error("the face is {0} pixels wide and at least {min} are needed", min = super::MIN_FACE_WIDTH)]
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
    #[error("this photo needs its eye positions; for face crops use a gallery whose alignment is `aligned`")]
    NoDetector,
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
            Self::UnsupportedFormat(_) => "unsupported-format",
            Self::Damaged(_) => "damaged",
            Self::TooLarge => "too-large",
            Self::TooSmall(_) => "too-small",
            Self::NotAligned(..) => "not-aligned",
            Self::EyesOutside(..) => "eyes-outside",
            Self::NoDetector => "no-detector",
            Self::Blank => "blank",
            Self::Repeated => "repeated",
        }
    }
}
