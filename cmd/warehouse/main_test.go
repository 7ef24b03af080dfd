package main

import "testing"

func TestTheStateAloneCarriesTheTask(t *testing.T) {
	for seed := uint64(1); seed <= 5; seed++ {
		mean := map[int]float64{}
		for _, steps := range []int{10, 100, 200} {
			kept, err := simulate(play, steps, seed)
			if err != nil {
				t.Fatal(err)
			}
			lost, _ := simulate(forgetful(play), steps, seed)
			mean[steps] = kept.Metrics.AveragePromptSize
			t.Logf("seed %d, %d steps: score %.2f, forgetful %.2f; mean prompt %.0f, with a transcript %d",
				seed, steps, *kept.Session.Score, *lost.Session.Score, mean[steps], kept.Comparison.TranscriptChars/steps)
			if *kept.Session.Score != 1 || *lost.Session.Score > 0.5 {
				t.Error("wrong scores")
			}
		}
		if mean[200] >= 1.5*mean[10] {
			t.Errorf("seed %d: the prompt grew: %v", seed, mean)
		}
	}
}
