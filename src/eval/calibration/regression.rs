//! Linear models: of a normal distribution, and of the odds between two classes.

use faer::linalg::solvers::Solve;
use faer::{Col, Mat, MatRef};

const LOGISTIC_RIDGE: f64 = 1e-5;

/// The weights of all the columns of `design` in the mean, and of its first `spread_terms` in the logarithm of the
/// standard deviation. Each is found by least squares in turn, weighted by the other (Harvey 1976).
pub(super) fn fit_normal(
    design: MatRef<'_, f64>,
    spread_terms: usize,
    observed: &Col<f64>,
    weights: &[f64],
) -> (Col<f64>, Col<f64>) {
    let terms = design.subcols(0, spread_terms);
    let (mut mean, mut spread) = (Col::zeros(design.ncols()), Col::zeros(spread_terms));
    spread[0] = -1.0;
    for _ in 0..20 {
        let variance: Vec<f64> = (terms * &spread).iter().map(|log: &f64| (2.0 * log).exp()).collect();
        mean = least_squares(design, observed, |i| weights[i] / variance[i]);
        let error = observed - design * &mean;
        // A scoring step on the normal likelihood, shortened while it is far off.
        let step = Col::from_fn(weights.len(), |i| ((error[i].powi(2) / variance[i]).min(30.0) - 1.0) / 2.0);
        let step = least_squares(terms, &step, |i| weights[i]);
        spread += &step / (terms * &step).norm_max().max(1.0);
    }
    (mean, spread)
}

/// The weights of the log odds that `is_positive`, by Newton's method with a ridge on all but the constant.
pub(super) fn fit_logistic(design: MatRef<'_, f64>, is_positive: &[bool], weights: &[f64]) -> Col<f64> {
    let total: f64 = weights.iter().sum();
    let mut fitted = Col::zeros(design.ncols());
    for _ in 0..30 {
        let chances: Vec<f64> = (design * &fitted).iter().map(|odds: &f64| (1.0 + (-odds).exp()).recip()).collect();
        let curved = Mat::from_fn(design.nrows(), design.ncols(), |i, j| {
            weights[i] / total * (chances[i] * (1.0 - chances[i])).max(1e-6) * design[(i, j)]
        });
        let errors = Col::from_fn(design.nrows(), |i| weights[i] / total * (f64::from(is_positive[i]) - chances[i]));
        let (mut hessian, mut gradient) = (curved.transpose() * design, design.transpose() * errors);
        for j in 1..design.ncols() {
            hessian[(j, j)] += LOGISTIC_RIDGE;
            gradient[j] -= LOGISTIC_RIDGE * fitted[j];
        }
        fitted += hessian.partial_piv_lu().solve(gradient);
    }
    fitted
}

/// As many digits as a fit can tell.
pub(super) fn round(weight: f64) -> f64 {
    (weight * 1000.0).round() / 1000.0
}

/// A light ridge, on all but the constant, settles terms that the data never varies.
fn least_squares(design: MatRef<'_, f64>, target: &Col<f64>, weight: impl Fn(usize) -> f64) -> Col<f64> {
    let weighted = Mat::from_fn(design.nrows(), design.ncols(), |i, j| weight(i) * design[(i, j)]);
    let mut normal = weighted.transpose() * design;
    let ridge = 1e-4 * normal[(0, 0)];
    (1..normal.nrows()).for_each(|j| normal[(j, j)] += ridge);
    normal.partial_piv_lu().solve(weighted.transpose() * target)
}
