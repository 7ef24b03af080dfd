// Command gguf converts Granite 3, as its makers publish it, to the file that llama.cpp reads.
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

	AttentionScale float32 `json:"attention_multiplier"`
	EmbeddingScale float32 `json:"embedding_multiplier"`
	ResidualScale  float32 `json:"residual_multiplier"`
	LogitScale     float32 `json:"logits_scaling"`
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

func readJSON(folder, file string, into any) error {
	text, err := os.ReadFile(filepath.Join(folder, file))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

func convert(folder, out string) error {
	var c config
	var t tokenizer
	var chat struct {
		Template string `json:"chat_template"`
	}
	err := errors.Join(readJSON(folder, "config.json", &c), readJSON(folder, "tokenizer.json", &t), readJSON(folder, "tokenizer_config.json", &chat))
	if err != nil {
		return err
	} else if c.Type != "granite" {
		return fmt.Errorf("%s holds a model of type %q, and only granite is known", folder, c.Type)
	}
	tokens, kinds := make([]string, c.Words), make([]int32, c.Words)
	for token, id := range t.Model.Vocab {
		tokens[id], kinds[id] = token, normalToken
	}
	for _, added := range t.Added {
		if tokens[added.ID], kinds[added.ID] = added.Content, addedToken; added.Special {
			kinds[added.ID] = controlToken
		}
	}
	var merges []string
	for _, pair := range t.Model.Merges {
		merges = append(merges, strings.Join(pair, " "))
	}
	tensors, err := readTensors(folder, c)
	if err != nil {
		return err
	}
	return write(out, tensors, map[string]any{
		"general.architecture":                     c.Type,
		"granite.block_count":                      c.Layers,
		"granite.context_length":                   c.Context,
		"granite.embedding_length":                 c.Width,
		"granite.feed_forward_length":              c.Inner,
		"granite.attention.head_count":             c.Heads,
		"granite.attention.head_count_kv":          c.KeyHeads,
		"granite.attention.layer_norm_rms_epsilon": c.Epsilon,
		"granite.rope.freq_base":                   c.Theta,
		"granite.attention.scale":                  c.AttentionScale,
		"granite.embedding_scale":                  c.EmbeddingScale,
		"granite.residual_scale":                   c.ResidualScale,
		"granite.logit_scale":                      c.LogitScale,
		"tokenizer.chat_template":                  chat.Template,
		"tokenizer.ggml.model":                     "gpt2",
		"tokenizer.ggml.pre":                       "refact",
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
