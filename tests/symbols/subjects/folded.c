// The linker folds the twins into one copy, which the DWARF of both may go on describing.
int imported(int value);

int first_twin(int value) {
  value = imported(value) * 3;
  return imported(value) + 1;
}

int other(int value) {
  return imported(value) - 9;
}

int second_twin(int value) {
  value = imported(value) * 3;
  return imported(value) + 1;
}
