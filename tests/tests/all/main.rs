//! One program holds all of these tests, so that they are linked once and share trained models.

mod budgets;
mod cameras;
mod deployment;
mod device;
mod features;
mod gallery;
mod grid;
mod learning;
mod maps;
mod models;
mod numbers;
mod peers;
mod spd;
mod training;
