//! See [`covarium_fuzz::c_interface`].

#![cfg_attr(fuzzing, no_main)]

covarium_fuzz::target!(c_interface);
