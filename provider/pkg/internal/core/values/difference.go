package values

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

type Difference struct {
	// Path leads to it in the new inputs, and OutputPath in the outputs. They differ inside a set.
	Path, OutputPath         resource.PropertyPath
	OldInput, OldOutput, New resource.PropertyValue
	Unedited                 bool
	InAddedBlock             bool
	StoredInOtherOrder       bool

	addedBlock bool // no difference, but a note for AddedBlocks
}

func (d Difference) StaysUnset() bool { return d.Unedited && d.New.IsNull() }

func (d Difference) HasMoreOutputElements() bool {
	return d.New.IsArray() && !d.StoredInOtherOrder && len(elements(d.OldOutput)) > len(d.New.ArrayValue())
}

func (d Difference) OutputElementsAlsoInNew() resource.PropertyValue {
	var kept []resource.PropertyValue
	pairs := Pair(elements(d.New), elements(d.OldOutput))
	for i, element := range elements(d.OldOutput) {
		if slices.Contains(pairs, i) {
			kept = append(kept, element)
		}
	}
	return resource.NewProperty(kept)
}

// Differences lists the deepest places where olds and news differ. An array is listed as a whole,
// beside its elements, if it lost some or is stored in another order.
func Differences(was, olds, news resource.PropertyMap) []Difference {
	return slices.DeleteFunc(compare(was, olds, news), func(d Difference) bool { return d.addedBlock })
}

func AddedBlocks(was, olds, news resource.PropertyMap) []resource.PropertyPath {
	var paths []resource.PropertyPath
	for _, d := range compare(was, olds, news) {
		if d.addedBlock {
			paths = append(paths, d.OutputPath)
		}
	}
	return paths
}

func compare(was, olds, news resource.PropertyMap) []Difference {
	root := Difference{OldInput: resource.NewProperty(was), OldOutput: resource.NewProperty(olds), New: resource.NewProperty(news)}
	var found []Difference
	for _, step := range KeysAndIndexes(root.OldOutput, root.New) {
		if name, _ := step.(string); !IsProvidersOwnKey(name) {
			found = root.child(step, step, step).collect(found, true)
		}
	}
	return found
}

func DifferenceAt(was, olds, news resource.PropertyMap, path resource.PropertyPath) Difference {
	d := Difference{Path: path, OutputPath: path, OldInput: Plain(Get(was, path)), OldOutput: Plain(Get(olds, path)), New: Plain(Get(news, path))}
	d.Unedited = Equal(d.OldInput, d.New)
	return d
}

func (d Difference) child(inWas, inOld, inNew any) Difference {
	return Difference{
		Path: Appended(d.Path, inNew), OutputPath: Appended(d.OutputPath, inOld),
		OldInput: Plain(Child(d.OldInput, inWas)), OldOutput: Plain(Child(d.OldOutput, inOld)), New: Plain(Child(d.New, inNew)),
		InAddedBlock: d.InAddedBlock || d.OldInput.IsNull(),
	}
}

// collect appends the differences at and below d. Nothing is unedited unless it is sure that the
// three values belong to one element.
func (d Difference) collect(found []Difference, sure bool) []Difference {
	d.Unedited = sure && Equal(d.OldInput, d.New)
	switch {
	case d.OldOutput.IsObject() && d.New.IsObject():
		if d.OldInput.IsNull() {
			found = append(found, Difference{OutputPath: d.OutputPath, addedBlock: true})
		}
		for _, step := range KeysAndIndexes(d.OldOutput, d.New) {
			found = d.child(step, step, step).collect(found, sure)
		}
		return found
	case d.OldOutput.IsArray() && d.New.IsArray():
		return d.collectElements(found, sure)
	case Equal(d.OldOutput, d.New), d.OldOutput.IsNull() && Empty(d.New), d.New.IsNull() && Empty(d.OldOutput):
		return found
	default:
		return append(found, d)
	}
}

func (d Difference) collectElements(found []Difference, sure bool) []Difference {
	was, olds, news := elements(d.OldInput), d.OldOutput.ArrayValue(), d.New.ArrayValue()
	// Going by way of the stored inputs keeps a reordered list from passing as a respelled one.
	inWas, wasInOld := Pair(news, was), Pair(was, olds)
	inOld := make([]int, len(news))
	for i, w := range inWas {
		inOld[i] = -1
		if w >= 0 {
			inOld[i] = wasInOld[w]
		}
		// After a failed update the outputs are ahead of the stored inputs, which then lead astray.
		like := func(old resource.PropertyValue) bool { return Related(news[i], old) }
		if inOld[i] >= 0 && Plain(news[i]).IsObject() && !Equal(news[i], was[w]) && !like(olds[inOld[i]]) && slices.ContainsFunc(olds, like) {
			inOld[i] = -1
		}
	}
	chained := slices.Clone(inOld)
	pairRest(inOld, news, olds)

	d.StoredInOtherOrder = !InOrder(inOld)
	if len(olds) > len(news) {
		shrunk := d
		shrunk.StoredInOtherOrder = false
		found = append(found, shrunk)
	}
	if d.StoredInOtherOrder {
		found = append(found, d)
	}
	moved := len(olds) != len(news) || !InOrder(inWas)
	next, rearranged := len(olds), !d.Unedited && moved
	for i, o := range inOld {
		if o < 0 {
			o, next = next, next+1
		}
		element := d.child(inWas[i], o, i)
		edited := !Equal(element.OldInput, element.New)
		// Once elements come, go or change places, position no longer says which output is whose.
		unchained := chained[i] < 0 && inWas[i] >= 0 && o < len(olds)
		unrelated := rearranged && len(olds) > 1 && !Related(element.OldInput, element.OldOutput)
		misplaced := d.StoredInOtherOrder && edited
		guessed := unchained || unrelated || misplaced
		found = element.collect(found, sure && !guessed)
	}
	return found
}

func pairRest(pairs []int, from, to []resource.PropertyValue) {
	taken := make([]bool, len(to))
	var fromAt, toAt []int
	var fromRest, toRest []resource.PropertyValue
	for i, j := range pairs {
		if j < 0 {
			fromAt, fromRest = append(fromAt, i), append(fromRest, from[i])
		} else {
			taken[j] = true
		}
	}
	for j := range to {
		if !taken[j] {
			toAt, toRest = append(toAt, j), append(toRest, to[j])
		}
	}
	for i, j := range Pair(fromRest, toRest) {
		if j >= 0 {
			pairs[fromAt[i]] = toAt[j]
		}
	}
}

// Deepest returns the differences that a path in a provider's diff can stand for, and the shuffled
// array that holds them, if any: there the provider's indexes mix the stored order and the new.
func Deepest(path resource.PropertyPath, all []Difference) (found []Difference, shuffled *Difference) {
	for i, d := range all {
		if d.StoredInOtherOrder && Overlap(path, d.Path) && shuffled == nil {
			shuffled = &all[i]
			path = path[:min(len(path), len(d.Path))]
		}
	}
	var above []Difference
	for _, d := range all {
		switch {
		case d.StoredInOtherOrder:
		case Within(d.Path, path):
			found = append(found, d)
		case Within(path, d.Path):
			above = []Difference{d}
		}
	}
	if len(found) == 0 && shuffled == nil {
		found = above
	}
	return found, shuffled
}
