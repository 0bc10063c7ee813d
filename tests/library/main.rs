//! The library as a program uses it, with no server.

mod covered;
mod decision;
mod enrolment;
mod evaluation;
mod geometry;
mod images;
mod matching;
mod people;
mod recipes;
mod shortlist;
