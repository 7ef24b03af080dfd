package replay

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/skillstate/skillstate/specs"
)

var (
	hosts  = []string{"claude", "opencode1", "opencode2", "pi", "codex", "gemini"}
	models = []Model{Asked, Eager, Denied, Never}
)

func play(t testing.TB, cases ...Case) []Result {
	t.Helper()
	results, err := Play(cases...)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func TestNoWorkloadIsOverTheCap(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	cases := make([]Case, 1000)
	if testing.Short() {
		cases = cases[:200]
	}
	for i := range cases {
		// A session is dearest just after its first cuts, so most of them are short.
		length := 2 + dice.IntN(20+dice.IntN(3)*dice.IntN(60))
		workloads := []Workload{Even(length), Uneven(dice, length, 100_000), Reading(dice), Chat(dice, length)}
		cases[i] = Case{
			Host: hosts[dice.IntN(len(hosts))], Workload: workloads[i%4], Model: models[i/4%4],
			Patch: []int{40, 500, 1500, 2000}[dice.IntN(4)], State: 6000,
		}
	}
	worst, cut := map[Model]float64{}, 0
	for i, result := range play(t, cases...) {
		c, limit := cases[i], 1.05
		if c.Model == Denied || c.Model == Never {
			limit = 1.1
		} else if result.Cut.Denials > 0 && len(c.Workload) == 1 {
			t.Errorf("a model that answers notes was denied: %+v", c)
		}
		ratio := result.Cut.Cost / result.Uncut.Cost
		if worst[c.Model] = max(worst[c.Model], ratio); ratio > limit {
			t.Errorf("%.3f times the cost uncut: %+v", ratio, c)
		}
		cut += min(1, result.Cut.Cuts)
	}
	if t.Logf("%d were cut; the worst are %v", cut, worst); cut < len(cases)*2/5 {
		t.Error("the cap is kept by not cutting")
	}
}

func TestTheCapHoldsAtOddPrices(t *testing.T) {
	dice := rand.New(rand.NewPCG(3, 4))
	odd := []specs.Prices{{}, {Write: 1, Output: 5}, {Read: 1, Write: 1, Output: 4}, {Read: 2, Write: 1}, {Read: 0.02, Write: 1, Output: 50}}
	cases := make([]Case, 400)
	for i := range cases {
		length := 2 + dice.IntN(50)
		workloads := []Workload{Even(length), Uneven(dice, length, 100_000), Reading(dice), Chat(dice, length)}
		cases[i] = Case{
			Host: hosts[dice.IntN(len(hosts))], Workload: workloads[i%4], Model: models[i/4%4], Patch: 1500, State: 6000, Prices: &odd[i%len(odd)],
		}
	}
	for i, result := range play(t, cases...) {
		c, limit := cases[i], 1.05
		if c.Model == Denied || c.Model == Never {
			limit = 1.1
		}
		if result.Cut.Cost > limit*result.Uncut.Cost {
			t.Errorf("%.3f times the cost uncut, at %v: %+v", result.Cut.Cost/result.Uncut.Cost, *c.Prices, c)
		}
	}
}

func TestAnExpiredCacheMakesAFreeCut(t *testing.T) {
	turns := func(pause bool) Case {
		return Case{Host: "claude", Workload: append(Even(4), Turn{pause, []int{}}), Model: Eager, Patch: 40, State: 100}
	}
	results := play(t, turns(false), turns(true))
	if warm, cold := results[0], results[1]; warm.Cut.Cuts != 0 || cold.Cut.Cuts != 1 || cold.Cut.Cost >= cold.Uncut.Cost {
		t.Errorf("with the cache %+v, and without it %+v", warm, cold)
	}
}

func BenchmarkReplay(b *testing.B) {
	const seeds = 20
	for _, w := range []struct {
		name string
		make func(*rand.Rand) Workload
	}{
		{"10 even steps", func(*rand.Rand) Workload { return Even(10) }},
		{"200 even steps", func(*rand.Rand) Workload { return Even(200) }},
		{"200 uneven steps", func(dice *rand.Rand) Workload { return Uneven(dice, 200, 100_000) }},
		{"reading", Reading},
		{"40 short turns", func(dice *rand.Rand) Workload { return Chat(dice, 40) }},
	} {
		for _, model := range append(models, Fourth) {
			b.Run(fmt.Sprint(w.name, "/", model), func(b *testing.B) {
				b.ReportMetric(0, "ns/op")
				for _, host := range hosts {
					cases := make([]Case, seeds)
					for seed := range cases {
						cases[seed] = Case{host, w.make(rand.New(rand.NewPCG(uint64(seed), 0))), model, 1500, 6000, model == Fourth || w.name == "reading", nil}
						if model == Fourth {
							cases[seed].Patch, cases[seed].State = 40, 100
						}
					}
					var plain, cut float64
					for _, result := range play(b, cases...) {
						plain, cut = plain+result.Plain.Cost, cut+result.Cut.Cost
					}
					b.ReportMetric(plain/cut, "x-"+host)
				}
			})
		}
	}
}
