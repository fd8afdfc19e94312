//! Parsers for the values of flags.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use covarium::Preset;
use covarium::figures::millions;

/// Parses one of `all` by its name.
pub fn named<T: Copy + Send + Sync + 'static, const N: usize>(
    all: [T; N],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    one_of(all.map(|value| (PossibleValue::new(name(value)), value)))
}

/// Parses one of some values, each given with its name and its line of help.
pub fn described<T: Copy + Send + Sync + 'static, const N: usize>(
    values: [(T, &'static str, &'static str); N],
) -> impl TypedValueParser<Value = T> {
    one_of(values.map(|(value, name, help)| (PossibleValue::new(name).help(help), value)))
}

pub fn preset() -> impl TypedValueParser<Value = Preset> {
    let all =
        [("fast", Preset::Fast), ("default", Preset::Default), ("accurate", Preset::Accurate)];
    one_of(all.map(|(name, preset)| {
        let limits = preset.limits(false);
        let cycles = millions(limits.cycles.unwrap_or(0) as u64);
        let [ram, flash] = [limits.ram, limits.flash].map(|bytes| bytes.unwrap_or(0) >> 10);
        let help = format!("{cycles} cycles, {ram} KB of RAM and {flash} KB of flash");
        (PossibleValue::new(name).help(help), preset)
    }))
}

/// Parses a number from `min` to `max`.
pub fn within(min: f64, max: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| (min..=max).contains(number));
        number.ok_or(format!("expected a number from {min} to {max}"))
    }
}

fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [(PossibleValue, T); N],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.clone().map(|(name, _)| name)).try_map(move |typed| {
        let choice = choices.iter().find(|(name, _)| name.get_name() == typed);
        choice.map(|(_, value)| *value).ok_or("unknown name")
    })
}
