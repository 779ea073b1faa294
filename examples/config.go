package config

import (
	"encoding/json"
	"os"
)

type Config struct {
	Host string
	Port int
}

func Load(path string) (*Config, error) {
	data, err := os.ReadFile(path)
	<FILL>
		return nil, err
	}
	var config Config
	if err := json.Unmarshal(data, &config); err != nil {
		<FILL>
	}
	return &config, nil
}
