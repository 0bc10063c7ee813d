//! The library as a program uses it, with no server.

mod geometry;
mod images;
mod matching;
mod people;
mod recipes;
