package main

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// tensor is as GGUF wants it.
type tensor struct {
	name string
	// shape has the innermost size first.
	shape []uint64
	kind  uint32
	data  []byte
}

// GGUF's kinds of number.
const (
	float32Kind  = 0
	bfloat16Kind = 30
)

var ggufNames = strings.NewReplacer(
	"model.embed_tokens", "token_embd", "model.norm", "output_norm", "model.layers", "blk",
	"input_layernorm", "attn_norm", "post_attention_layernorm", "ffn_norm",
	"self_attn.q_proj", "attn_q", "self_attn.k_proj", "attn_k", "self_attn.v_proj", "attn_v", "self_attn.o_proj", "attn_output",
	"mlp.gate_proj", "ffn_gate", "mlp.up_proj", "ffn_up", "mlp.down_proj", "ffn_down",
)

// readTensors holds all the weights in memory.
func readTensors(folder string, c config) (tensors []tensor, err error) {
	files, _ := filepath.Glob(filepath.Join(folder, "*.safetensors"))
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		start := 8 + binary.LittleEndian.Uint64(content)
		var header map[string]struct {
			Dtype   string
			Shape   []uint64
			Offsets [2]uint64 `json:"data_offsets"`
		}
		if err := json.Unmarshal(content[8:start], &header); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		delete(header, "__metadata__")
		for _, name := range slices.Sorted(maps.Keys(header)) {
			entry := header[name]
			if entry.Dtype != "BF16" || start+entry.Offsets[1] > uint64(len(content)) {
				return nil, fmt.Errorf("%s: %s is cut short, or not BF16", file, name)
			}
			t := tensor{ggufNames.Replace(name), entry.Shape, bfloat16Kind, content[start+entry.Offsets[0] : start+entry.Offsets[1]]}
			slices.Reverse(t.shape)
			switch {
			case len(t.shape) == 1:
				t.kind, t.data = float32Kind, widened(t.data)
			case strings.Contains(t.name, "attn_q") || strings.Contains(t.name, "attn_k"):
				t.data = interleaved(t.data, 2*int(t.shape[0]), int(c.Width/c.Heads))
			}
			tensors = append(tensors, t)
		}
	}
	return tensors, nil
}

// widened makes float32 of bfloat16, which is its upper half.
func widened(data []byte) (wide []byte) {
	for number := range slices.Chunk(data, 2) {
		wide = append(wide, 0, 0, number[0], number[1])
	}
	return wide
}

// interleaved takes the rows from each head's two halves in turn. The rotary embedding of
// llama.cpp pairs neighbours, and that of the published weights pairs the halves.
func interleaved(data []byte, rowBytes, headRows int) (mixed []byte) {
	for head := range slices.Chunk(data, rowBytes*headRows) {
		for at, half := 0, len(head)/2; at < half; at += rowBytes {
			mixed = append(append(mixed, head[at:at+rowBytes]...), head[half+at:half+at+rowBytes]...)
		}
	}
	return mixed
}
