//! One program holds all of these tests, so that they are linked once and share trained models.

mod budgets;
mod c_sdk;
mod cameras;
mod deployment;
mod device;
mod export;
mod features;
mod flash_store;
mod fuzzing;
mod gallery;
mod grid;
mod guide;
mod layers;
mod learning;
mod maps;
mod models;
mod numbers;
mod pace;
mod packages;
mod parts;
mod peers;
mod silicon;
mod spd;
mod stored;
mod training;
