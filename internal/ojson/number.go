package ojson

import (
	"math"
	"strconv"
	"strings"
)

func nearest(literal string) float64 {
	n, _ := strconv.ParseFloat(literal, 64) // Out of range gives ±Inf, as in JavaScript.
	return n
}

func digitsOf(literal string) string {
	mantissa, _, _ := strings.Cut(strings.ToLower(literal), "e")
	return strings.Trim(strings.Replace(mantissa, ".", "", 1), "-0")
}

func shortestDigits(n float64) string { return digitsOf(strconv.FormatFloat(n, 'e', -1, 64)) }

// losesDigits reports whether a double would change a number that was written so.
// It is sure to keep 17 digits, and past 2^53 only 15.
func losesDigits(literal string) bool {
	size, digits, kept := math.Abs(nearest(literal)), digitsOf(literal), 17
	if size < 1e-307 || math.IsInf(size, 0) {
		kept = 0
	} else if size >= 1<<53 {
		kept = 15
	}
	lostFraction := size >= 1<<52 && size < 1<<53 // These doubles are whole numbers, of 16 digits.
	return (len(digits) > kept || lostFraction) && digits != shortestDigits(size)
}

// Inexact reports whether n is infinite, or too large for its digits to be the
// ones that were written.
func Inexact(n float64) bool {
	return math.IsInf(n, 0) || (math.Abs(n) >= 1<<53 && len(shortestDigits(n)) > 15)
}

// InexactSum reports whether a+b would miss the true sum by more than a fraction's usual rounding.
func InexactSum(a, b float64) bool {
	sum := a + b
	return Inexact(sum) || (b != 0 && sum == a) || max(math.Abs(sum-a-b), math.Abs(sum-b-a)) >= 0.25
}
