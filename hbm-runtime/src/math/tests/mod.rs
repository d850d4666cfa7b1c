mod lanes;
mod ops;
mod special;
