//! The modelling language, from source to typed results.

mod models;
