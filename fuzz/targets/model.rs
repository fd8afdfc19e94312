//! See [`covarium_fuzz::model`].

#![cfg_attr(fuzzing, no_main)]

covarium_fuzz::target!(model);
