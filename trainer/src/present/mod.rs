//! What people look at: the report, exported source, drawings and sheets of pictures.

pub mod drawing;
pub mod export;
pub mod figures;
pub mod peek;
pub mod report;
pub mod sheet;
