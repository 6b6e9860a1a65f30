package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// percentage is a flag's value, from 0 to under 100.
type percentage float64

func (p *percentage) Set(text string) error {
	number, marked := strings.CutSuffix(text, "%")
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	switch {
	case err != nil || !(value >= 0 && value < 100):
		return errors.New("write a percentage from 0 to under 100, as in 5%")
	case value > 0 && value < 1 && !marked:
		return fmt.Errorf("that could be a fraction or a percentage: write %.6g%% or %.6g%%", 100*value, value)
	}
	*p = percentage(value)
	return nil
}

func (p *percentage) String() string    { return fmt.Sprintf("%g%%", float64(*p)) }
func (*percentage) Type() string        { return "percent" }
func (p *percentage) fraction() float64 { return float64(*p) / 100 }

// share is a percentage that may also be 100.
type share struct{ percentage }

func (s *share) Set(text string) error {
	if strings.TrimSuffix(text, "%") == "100" {
		s.percentage = 100
		return nil
	}
	return s.percentage.Set(text)
}
