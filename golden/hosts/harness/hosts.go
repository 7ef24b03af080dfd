package harness

func adapters() []adapter {
	return []adapter{claude(), codex(), codexDirect(), opencode1(), opencode2(), copilot(), gemini(), pi()}
}
