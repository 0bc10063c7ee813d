//! Protocols and error rates.

pub mod calibration;
