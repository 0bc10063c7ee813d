//! The direction that the embeddings of all faces share.

use super::DIMENSIONS;

/// The mean of the unit embeddings of every other person in a part of Labeled Faces in the Wild, at a length of
/// about 1,000. Stored templates depend on it, so another needs another recipe version.
pub(super) const AVERAGE_FACE: [i16; DIMENSIONS] = [
    -225, -59, 121, 73, 140, 102, 48, 41, -134, 9, -56, 120, -13, 2, 56, -41, -168, -55, -277, 38, 9, 35, 38, -46, 3,
    -71, -34, -40, 2, -51, 5, 148, 22, -55, 43, 37, -111, 112, 55, 10, 90, -74, -56, 38, 68, -28, -83, 108, -37, 4,
    -86, 60, 4, 60, -44, -95, 86, -71, -50, 2, -4, 162, -266, 25, 45, -44, 32, -22, 23, -41, 129, -42, -3, -100, 110,
    -79, -54, 7, -198, 37, -60, -4, -80, 15, -150, -10, 107, -55, -33, -24, 6, 129, 179, 90, -104, -85, -3, 128, -41,
    20, 19, -74, -104, -148, -37, -105, -14, 47, 166, -87, 153, -79, -84, -21, 161, 100, -91, 8, 39, -16, -68, -112,
    148, -34, 130, -109, -49, 70,
];
