//! The built program, used as a client would use it.

mod access;
mod bad_input;
mod cli;
mod durability;
mod enrolment;
mod evaluation;
mod faces;
mod galleries;
mod harness;
mod matching;
mod model;
mod operations;
mod photos;
mod subjects;
