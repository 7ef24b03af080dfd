// Command gguf converts SmolLM3, as its makers publish it, to the file that llama.cpp reads.
// `make eval` needs it because conda-forge's llama.cpp comes without its converter.
//
//	go run ./cmd/warehouse/gguf FOLDER OUT.gguf
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

type config struct {
	Type     string  `json:"model_type"`
	Layers   uint32  `json:"num_hidden_layers"`
	Context  uint32  `json:"max_position_embeddings"`
	Width    uint32  `json:"hidden_size"`
	Inner    uint32  `json:"intermediate_size"`
	Heads    uint32  `json:"num_attention_heads"`
	KeyHeads uint32  `json:"num_key_value_heads"`
	Words    uint32  `json:"vocab_size"`
	Begin    uint32  `json:"bos_token_id"`
	End      uint32  `json:"eos_token_id"`
	Theta    float32 `json:"rope_theta"`
	Epsilon  float32 `json:"rms_norm_eps"`
}

type tokenizer struct {
	Model struct {
		Vocab  map[string]int
		Merges [][]string
	}
	Added []struct {
		ID      int
		Content string
		Special bool
	} `json:"added_tokens"`
}

// GGUF's kinds of token.
const (
	normalToken  = 1
	controlToken = 3
	addedToken   = 4
)

func readJSON(file string, into any) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

func convert(folder, out string) error {
	var c config
	var t tokenizer
	template, err := os.ReadFile(filepath.Join(folder, "chat_template.jinja"))
	err = errors.Join(err, readJSON(filepath.Join(folder, "config.json"), &c), readJSON(filepath.Join(folder, "tokenizer.json"), &t))
	if err != nil {
		return err
	} else if c.Type != "smollm3" {
		return fmt.Errorf("%s holds a model of type %q, and only smollm3 is known", folder, c.Type)
	}
	tokens, kinds, merges := make([]string, c.Words), make([]int32, c.Words), make([]string, len(t.Model.Merges))
	for token, id := range t.Model.Vocab {
		tokens[id], kinds[id] = token, normalToken
	}
	for _, added := range t.Added {
		if tokens[added.ID], kinds[added.ID] = added.Content, addedToken; added.Special {
			kinds[added.ID] = controlToken
		}
	}
	for i, pair := range t.Model.Merges {
		merges[i] = strings.Join(pair, " ")
	}
	tensors, err := readTensors(folder, c)
	if err != nil {
		return err
	}
	return write(out, tensors, map[string]any{
		"general.architecture":                     c.Type,
		"smollm3.block_count":                      c.Layers,
		"smollm3.context_length":                   c.Context,
		"smollm3.embedding_length":                 c.Width,
		"smollm3.feed_forward_length":              c.Inner,
		"smollm3.attention.head_count":             c.Heads,
		"smollm3.attention.head_count_kv":          c.KeyHeads,
		"smollm3.attention.layer_norm_rms_epsilon": c.Epsilon,
		"smollm3.rope.freq_base":                   c.Theta,
		"tokenizer.chat_template":                  string(template),
		"tokenizer.ggml.model":                     "gpt2",
		"tokenizer.ggml.pre":                       "llama-bpe",
		"tokenizer.ggml.tokens":                    tokens,
		"tokenizer.ggml.token_type":                kinds,
		"tokenizer.ggml.merges":                    merges,
		"tokenizer.ggml.bos_token_id":              c.Begin,
		"tokenizer.ggml.eos_token_id":              c.End,
		"tokenizer.ggml.add_bos_token":             false,
	})
}

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: gguf FOLDER OUT.gguf")
		os.Exit(2)
	}
	if err := convert(os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
