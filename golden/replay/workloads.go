package replay

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Workload is the turns of a session.
type Workload []Turn

// Turn is a prompt, and the size of each call's output until the model answers.
type Turn struct {
	// Pause is true if the provider's cache has expired before the prompt.
	Pause bool  `json:"pause"`
	Steps []int `json:"steps"`
}

// Even is one turn of steps that print 2 KB each.
func Even(steps int) Workload { return Workload{{Steps: slices.Repeat([]int{2010}, steps)}} }

// logNormal draws a size, half of them under the median.
func logNormal(dice *rand.Rand, median, spread float64, most int) int {
	return min(most, 20+int(median*math.Exp(spread*dice.NormFloat64())))
}

// Uneven is one turn of steps with a median of 1 KB, and a long tail up to most.
func Uneven(dice *rand.Rand, steps, most int) Workload {
	sizes := make([]int, steps)
	for i := range sizes {
		sizes[i] = logNormal(dice, 1000, 1.6, most)
	}
	return Workload{{Steps: sizes}}
}

// Reading is one turn that lists a folder, and reads 13 source files, the largest of 78 KB.
func Reading(dice *rand.Rand) Workload {
	files := []int{78_000}
	for range 12 {
		files = append(files, logNormal(dice, 14_000, 0.9, 78_000))
	}
	dice.Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
	return Workload{{Steps: slices.Concat([]int{600, 1500}, files, []int{300})}}
}

// Chat is short turns, half of them after a pause past the cache's life.
func Chat(dice *rand.Rand, turns int) Workload {
	workload := make(Workload, turns)
	for i := range workload {
		workload[i] = Turn{dice.IntN(2) == 0, Uneven(dice, dice.IntN(5), 30_000)[0].Steps}
	}
	return workload
}
