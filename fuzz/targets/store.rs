//! See [`covarium_fuzz::store`].

#![cfg_attr(fuzzing, no_main)]

covarium_fuzz::target!(store);
