//! Numbers in, SVG out. plotters draws the marks, axes and ticks; thinning and theming are done here.

mod arrows;
mod canvas;
mod colours;
mod figure;
mod histogram;
mod layout;
mod legend;
mod marks;
mod raster;
mod scale;
mod simplify;
#[cfg(test)]
mod tests;
mod thin;
mod ticks;

pub use figure::{Axis, Field, Figure, Mark, Snapshot};
