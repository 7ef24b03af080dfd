package hosts

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/skillstate/skillstate/golden/hosts/harness"
)

// workload is one turn of steps that print 2 KB each. With skillstate, a small patch
// follows every eighth as a step of its own.
func workload(host harness.Host, steps int, patch func(item string) harness.Reply) []harness.Reply {
	var script []harness.Reply
	for n := 1; n <= steps; n++ {
		if script = append(script, work(host, n)); patch != nil && n%8 == 0 {
			script = append(script, patch(fmt.Sprint("finished step ", n)))
		}
	}
	return append(script, harness.Text("finished"))
}

type economy struct {
	// bytes and cost are the plain run's over the bounded one's; growth is the largest
	// of the last 50 requests over the largest of the first 50.
	bytes, cost, growth float64
	largest, cuts       int
}

func measure(t testing.TB, host harness.Host, steps int) economy {
	run := func(p *project, patch func(string) harness.Reply) harness.Log {
		session := p.session(host, []string{"Work through the steps."}, workload(host, steps, patch)...)
		session.Timeout, session.Settle, session.BypassHookTrust = 10*time.Minute, 3*time.Second, true
		return harness.Run(t, session)
	}
	plain := run(emptyProject(t), nil).Price()
	p := newProject(t, "--host", hostName(host))
	patch := func(item string) harness.Reply { return save(host, item) }
	if host == harness.Codex {
		p.write(".codex/config.toml", p.skillstate("gen", "codex/compaction")+p.run("cat", ".codex/config.toml"))
	} else {
		p.skillstate("start")
	}
	log := run(p, patch)
	if denied := denials(log.Main()); denied != nil {
		t.Errorf("denied steps did no work: %v", denied)
	}
	bounded := log.Price()
	window := min(50, len(bounded.Sizes))
	return economy{
		bytes: float64(plain.Bytes) / float64(bounded.Bytes), cost: plain.Cost / bounded.Cost,
		growth:  float64(slices.Max(bounded.Sizes[len(bounded.Sizes)-window:])) / float64(slices.Max(bounded.Sizes[:window])),
		largest: slices.Max(bounded.Sizes), cuts: p.status().Cuts + len(log.Of(harness.KindCompaction)),
	}
}

// The model is scripted, so these are sizes, and the same in every run.
func TestBoundedHistoryPays(t *testing.T) {
	each(t, cutters, func(t *testing.T, host harness.Host) {
		bytes, cost := 3.7, 2.7
		if host == claude {
			bytes, cost = 2.8, 2
		}
		if long := measure(t, host, 200); long.bytes < bytes || long.cost < cost || long.growth > 1.2 {
			t.Errorf("at 200 steps: %+v", long)
		}
		if short := measure(t, host, 10); 1/short.cost > 1.2 {
			t.Errorf("at 10 steps: %+v", short)
		}
	})
}

func BenchmarkEconomy(b *testing.B) {
	for _, host := range append(slices.Clone(cutters), harness.Codex) {
		for _, steps := range []int{10, 50, 200} {
			b.Run(fmt.Sprintf("%s/%d steps", host, steps), func(b *testing.B) {
				e := measure(b, host, steps)
				for unit, value := range map[string]float64{
					"ns/op": 0, "x-fewer-bytes": e.bytes, "x-cheaper": e.cost, "growth": e.growth, "largest-bytes": float64(e.largest), "cuts": float64(e.cuts),
				} {
					b.ReportMetric(value, unit)
				}
			})
		}
	}
}
