//! Board support for the example programs.
//!
//! [`camera`], [`console`] and [`storage`] reach QEMU's host through semihosting: on a real board,
//! replace them with its drivers. [`row_queue`] does not depend on QEMU, and is meant to be copied.

#![no_std]

pub mod camera;
pub mod console;
pub mod row_queue;
pub mod startup;
pub mod storage;
