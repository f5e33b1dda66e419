
mod review;
