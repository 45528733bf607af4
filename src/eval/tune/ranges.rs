//! The values that are tried for numeric parameters, and how their ranges move. All is even in the logarithm.

use crate::rank::Parameter;

const TRIALS_EACH: usize = 10;

/// Ten spread values for one parameter; ten random points for each of several.
pub fn points(parameters: &[Parameter], random: &mut fastrand::Rng) -> Vec<Vec<f64>> {
    match parameters {
        [only] => (0..TRIALS_EACH).map(|step| vec![value_at(only, step as f64 / (TRIALS_EACH - 1) as f64)]).collect(),
        several => (0..TRIALS_EACH * several.len())
            .map(|_| several.iter().map(|parameter| value_at(parameter, random.f64())).collect())
            .collect(),
    }
}

/// The value at a position from 0 to 1 in the range, rounded so that it reads well in a settings file.
fn value_at(parameter: &Parameter, position: f64) -> f64 {
    let (low, high) = (parameter.range.start(), parameter.range.end());
    let exact = low * (high / low).powf(position);
    let rounded = if parameter.whole { exact.round() } else { format!("{exact:.3e}").parse().unwrap_or(exact) };
    rounded.clamp(*parameter.bounds.start(), *parameter.bounds.end())
}

/// Centres the range on `best` if that lies in an outer quarter, as far as the bounds allow. Says whether it moved.
pub fn follow(parameter: &mut Parameter, best: f64) -> bool {
    let (low, high) = (*parameter.range.start(), *parameter.range.end());
    let (least, most, width) = (*parameter.bounds.start(), *parameter.bounds.end(), high / low);
    let position = (best / low).ln() / width.ln();
    let moves = (position < 0.249 && low > least) || (position > 0.751 && high < most);
    if moves {
        let low = (best / width.sqrt()).min(most / width).max(least);
        parameter.range = low..=(best * width.sqrt()).max(least * width).min(most);
    }
    moves
}

#[cfg(test)]
mod tests {
    use super::*;

    const C: Parameter = Parameter { name: "c", range: 0.1..=10.0, bounds: 0.05..=1e4, whole: false };

    #[test]
    fn one_parameter_gets_ten_spread_values_and_several_get_ten_trials_each() {
        let spread = points(&[C], &mut fastrand::Rng::with_seed(0)).concat();
        assert_eq!((spread.len(), spread[0], spread[3], spread[9]), (10, 0.1, 0.4642, 10.0));
        let random = |seed| points(&[C, C, C], &mut fastrand::Rng::with_seed(seed));
        assert_eq!((random(1).len(), random(1)), (30, random(1)));
        assert!(random(1) != random(2) && random(1).concat().iter().all(|value| C.range.contains(value)));
    }

    #[test]
    fn a_range_follows_a_best_value_near_its_edge_up_to_the_bounds() {
        let moved = |best: f64| {
            let mut parameter = C;
            follow(&mut parameter, best).then(|| [0.0, 1.0].map(|position| value_at(&parameter, position)))
        };
        assert_eq!([moved(2.0), moved(8.0), moved(0.1)], [None, Some([0.8, 80.0]), Some([0.05, 5.0])]);
        assert!(!follow(&mut Parameter { range: 0.05..=5.0, ..C }, 0.05));
    }
}
