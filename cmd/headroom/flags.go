package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/headroom/headroom/internal/quantity"
)

// respellers turn what people type into what pflag reads, by the flag's type.
// Their errors say what to type, where pflag's would come from strconv.
var respellers = map[string]func(string) (string, error){
	"int":      respell(quantity.Count),
	"int64":    respell(quantity.Count),
	"float64":  respell(quantity.Number),
	"duration": respell(quantity.Duration),
	"uint64":   respellSeed,
	"bool":     respellBool,
	"intSlice": respellCounts,
}

func respell[T any](read func(string) (T, error)) func(string) (string, error) {
	return func(text string) (string, error) {
		value, err := read(text)
		return fmt.Sprint(value), err
	}
}

func respellSeed(text string) (string, error) {
	if _, err := strconv.ParseUint(text, 0, 64); err == nil {
		return text, nil
	}
	seed, err := quantity.Count(text)
	if seed < 0 {
		err = errors.New("write a whole number, from 0 up")
	}
	return strconv.Itoa(seed), err
}

func respellBool(text string) (string, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "t", "1", "yes", "on":
		return "true", nil
	case "false", "f", "0", "no", "off":
		return "false", nil
	}
	return "", errors.New("write true or false, or the flag alone")
}

func respellCounts(text string) (string, error) {
	counts, err := quantity.Counts(text)
	var items []string
	for _, count := range counts {
		items = append(items, strconv.Itoa(count))
	}
	return strings.Join(items, ","), err
}

// makeTolerant lets a flag of one of pflag's own types accept every usual spelling of its value.
func makeTolerant(flag *pflag.Flag) {
	list, isList := flag.Value.(listValue)
	respell := respellers[flag.Value.Type()]
	switch {
	case flag.Value.Type() == "stringSlice":
		flag.Value = names{list}
	case respell == nil:
		return
	case isList:
		flag.Value = respeltList{respelt{list, respell}, list}
	default:
		flag.Value = respelt{flag.Value, respell}
	}
	// Help leaves out a zero default, which pflag can tell only for its own types.
	if flag.DefValue == "[]" || flag.DefValue == "0s" {
		flag.DefValue = ""
	}
}

type listValue interface {
	pflag.Value
	pflag.SliceValue
}

type respelt struct {
	pflag.Value
	respell func(string) (string, error)
}

func (r respelt) Set(text string) error {
	plain, err := r.respell(text)
	if err != nil {
		return err
	}
	return r.Value.Set(plain)
}

type respeltList struct {
	respelt
	pflag.SliceValue
}

// names is a list flag that trims the spaces around its items, and drops empty items.
type names struct{ listValue }

func (n names) Set(text string) error {
	if n.listValue.Set(text) != nil {
		return errors.New(`write names between commas, and put "quotes" around the whole of one that has a comma`)
	}
	items := n.GetSlice()
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return n.Replace(slices.DeleteFunc(items, func(item string) bool { return item == "" }))
}

// lowerCase trims values and puts them in lower case. It suits only flags whose values are Headroom's own words, and
// not paths or names.
func lowerCase(values ...*string) {
	for _, value := range values {
		*value = strings.ToLower(strings.TrimSpace(*value))
	}
}

func lowerCaseAll(lists ...[]string) {
	for _, list := range lists {
		for i := range list {
			lowerCase(&list[i])
		}
	}
}

// noArguments refuses any argument that is not a flag, and names the likely cause.
func noArguments(command *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return nil
	case command.Flags().Changed("resume") && !command.Flags().Changed("out"):
		return errResumeNeedsOut
	}
	return fmt.Errorf(`%q belongs to no flag of %s: put a list or a name that has spaces in quotes, as in "100, 500"`,
		args[0], command.CommandPath())
}
