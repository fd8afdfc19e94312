//! See [`covarium_fuzz::rows`].

#![cfg_attr(fuzzing, no_main)]

covarium_fuzz::target!(rows);
