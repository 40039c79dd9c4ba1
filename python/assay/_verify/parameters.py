"""A PyTorch module's parameters are drawn too, since a kernel could ignore a norm's 1 and 0."""

import operator
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch

from assay import _names
from assay._verify.library import FLOATS, Array, number_type

_STATISTICS = ("running_mean", "running_var")


@dataclass
class Parameter:
    """A parameter or buffer of the reference's, and the operator's copy of it, if it has its own."""

    name: str
    tensor: Array
    given: Array
    is_drawn: bool
    copy: Array = None
    is_state: bool = False  # a buffer that would be saved with the module
    is_held: bool = False  # the operator is known to have it, shared or as the copy

    def load_copy(self, values: Array) -> None:
        if self.copy is not None:
            self.copy.data.copy_(_shaped_as(self.copy, values))


def _module_of(fn: object) -> Any:
    module = getattr(fn, "__self__", fn)
    if isinstance(module, torch.nn.Module):
        return module
    # A function may call modules, as `lambda x: layer(x)[0]` does.
    named = _names.named_by(fn, lambda value: isinstance(value, torch.nn.Module))
    return torch.nn.ModuleList(named.values()) if named else None


def _state_of(module: Any, kinds: Any) -> list[tuple[dict[str, Any], str, Any, Any]]:
    """What a forward pass could rebind or write: each attribute and buffer, with its values."""
    return [
        (table, name, value, None if value is None else value.detach().clone())
        for part in (module.modules() if module is not None else ())
        for table in (vars(part), part._buffers)
        for name, value in table.items()
        if isinstance(value, kinds)
    ]


class _Attributes:
    """Those of a module and its parts, with what their lists and dictionaries hold."""

    def __init__(self, module: Any = None) -> None:
        self._tables: list[tuple[Any, Any]] = [
            (table, table.copy())
            for part in (module.modules() if module is not None else ())
            for table in (vars(part), *vars(part).values())
            if isinstance(table, dict | list)
        ]

    def restore(self) -> None:
        for table, contents in self._tables:
            now, then = (table.values(), contents.values()) if isinstance(table, dict) else (table, contents)
            if len(now) != len(then) or any(map(operator.is_not, now, then)):
                table.clear()
                (table.update if isinstance(table, dict) else table.extend)(contents)


def _shaped_as(like: Array, tensor: Array) -> Array:
    """A copy may be transposed, or have further axes of length 1."""
    if tensor.squeeze().shape == like.squeeze().shape:
        return tensor.reshape(like.shape)
    return tensor.t() if tensor.dim() == 2 else tensor


def _is_copy(tensor: Array, of: Array) -> bool:
    of = _shaped_as(tensor, of)
    return bool(tensor.shape == of.shape and torch.equal(tensor, of.to(tensor)))


def _tensors_of(fn: object) -> dict[str, Array]:
    module = _module_of(fn)
    own = {} if module is None else dict((*module.named_parameters(), *module.named_buffers()))
    known = {id(tensor) for tensor in own.values()}
    found = _names.named_by(fn, lambda value: isinstance(value, torch.Tensor))
    return own | {name: tensor for name, tensor in found.items() if id(tensor) not in known}


def _storage_of(tensor: Array) -> int:
    return int(tensor.untyped_storage().data_ptr())


class Parameters:
    def __init__(self, fn: object, reference: object) -> None:
        self._fn, self._reference = fn, reference
        self._modules = [module for module in map(_module_of, (reference, fn)) if module is not None]
        self.all: list[Parameter] = []
        self.unmatched: list[str] = []  # the operator's own tensors, which could be made from the reference's
        self.differed: list[str] = []  # these had other values in the operator
        self._own: list[tuple[Array, Array, Array]] = []  # each with its memory and its values
        self._own_attributes = self._references_attributes = _Attributes()
        self._state = _state_of(_module_of(reference), (torch.Tensor, type(None)))
        if (module := _module_of(reference)) is not None:
            buffers = dict(module.named_buffers())
            saved = buffers.keys() & module.state_dict().keys()
            for name, tensor in (*module.named_parameters(), *buffers.items()):
                if torch.nn.parameter.is_lazy(tensor):
                    raise ValueError(f"the reference's {name} has no shape yet: call the module once first")
                is_drawn = name not in buffers or name.endswith(_STATISTICS)
                # F.batch_norm leaves the count to its caller, and it changes no result.
                is_state = name in saved and not name.endswith("num_batches_tracked")
                self.all.append(Parameter(name, tensor, tensor.detach().clone(), is_drawn, None, is_state))
            self._match()
        # The operator's caches stay, since a remembered answer is a fault.
        names = {name for _, name, _, values in self._state if values is not None}
        copies = {id(parameter.copy) for parameter in self.all}
        self._state += [
            entry
            for entry in _state_of(_module_of(fn), torch.Tensor)
            if entry[1] in names or id(entry[2]) in copies
        ]

    def _match(self) -> None:
        """Pairs tensors by name, and then in order by value."""
        own = _tensors_of(self._fn)
        self._own = [(tensor, tensor.data, tensor.detach().clone()) for tensor in own.values()]
        shared = {_storage_of(parameter.tensor) for parameter in self.all}
        used = {_storage_of(tensor) for tensor in own.values()}
        own = {name: tensor for name, tensor in own.items() if _storage_of(tensor) not in shared}
        for parameter in self.all:
            parameter.is_held = _storage_of(parameter.tensor) in used
            tensor = own.get(parameter.name)
            if parameter.is_held or tensor is None or tensor.shape != parameter.given.shape:
                continue
            differs = not _is_copy(tensor, parameter.given)
            # A buffer is the module's own work, such as a mask, and is not replaced.
            if parameter.is_drawn or not differs:
                del own[parameter.name]
                is_transposed = differs and tensor.dim() == 2 and _is_copy(tensor.t(), parameter.given)
                parameter.copy, parameter.is_held = tensor.detach().t() if is_transposed else tensor, True
                self.differed += [parameter.name] if differs and not is_transposed else []
        for parameter in [parameter for parameter in self.all if not parameter.is_held]:
            if names := _likeliest_copies(parameter, own):
                parameter.copy = own.pop(names[0])
                # The order of several may not be the reference's.
                parameter.is_held = len(names) == 1 and names[0] not in self.unmatched
                self.unmatched += names if len(names) > 1 else []
        self.unmatched += [name for name, tensor in own.items() if number_type(tensor.dtype) in FLOATS]

    def current(self, tensor: Array) -> Array:
        """A forward pass may have bound a buffer's name to a new tensor."""
        return next((table[name] for table, name, value, _ in self._state if value is tensor), tensor)

    def state_of_operator(self, parameter: Parameter) -> Array:
        """Returns its copy of a buffer, in the shape and type of the reference's."""
        own = self.current(parameter.tensor if parameter.copy is None else parameter.copy)
        return _shaped_as(parameter.given, own).to(parameter.given)

    def gained_tensors(self) -> list[str]:
        """Names those that the operator has made and kept, which could be made from its weights."""
        known = {id(tensor) for tensor, _, _ in self._own}
        return [name for name, tensor in _tensors_of(self._fn).items() if id(tensor) not in known]

    @contextmanager
    def keeping_attributes(self) -> Iterator[None]:
        """What a module caches must not outlast the drawn weights that it was made from."""
        self._own_attributes = _Attributes(_module_of(self._fn))
        self._references_attributes = _Attributes(_module_of(self._reference))
        try:
            yield
        finally:
            self.rewind()
            self.renew_operator()
            self._references_attributes = _Attributes()

    def renew_operator(self) -> None:
        """Makes it as it was before its first call."""
        self._own_attributes.restore()
        for tensor, memory, given in self._own:
            if not tensor.is_set_to(memory):
                tensor.data = memory
            if not torch.equal(tensor, given):
                memory.copy_(given)

    def has_written_its_weights(self, values: dict[str, Array]) -> bool:
        """Whether the operator's latest call changed the parameters that it was given, as folding does."""
        return any(
            not _is_copy(parameter.copy, values[parameter.name])
            for parameter in self.all
            if isinstance(parameter.copy, torch.nn.Parameter)
        )

    def rewind(self) -> bool:
        """No call may start from the state that another has left. Returns whether there was any."""
        has_changed = False
        for table, name, value, values in self._state:
            is_written = values is not None and not torch.equal(value, values)
            has_changed |= is_written or table[name] is not value
            table[name] = value
            if is_written:
                value.data.copy_(values)
        self._references_attributes.restore()
        return has_changed

    @contextmanager
    def restored(self) -> Iterator[None]:
        try:
            yield
        finally:
            self.rewind()
            for parameter in self.all:
                if not torch.equal(parameter.tensor, parameter.given):
                    parameter.tensor.data.copy_(parameter.given)

    @contextmanager
    def without_dropout(self) -> Iterator[bool]:
        """Says whether there was any. A kernel with its own dropout goes by its module's `training`."""
        parts = [part for module in self._modules for part in module.modules()]
        dropping = [part for part in parts if part.training and _rate_in(part)]
        earlier = [(part, part.training, _rate_in(part)) for part in parts]
        uses_batches = any(isinstance(part, torch.nn.modules.batchnorm._BatchNorm) for part in parts)
        for part in dropping:
            setattr(part, _rate_name(part), 0.0)
        for part in parts if dropping and not uses_batches else ():
            part.training = part.training and isinstance(
                part, torch.nn.RNNBase
            )  # cuDNN's gradients need that
        try:
            yield bool(dropping)
        finally:
            for part, training, rate in earlier:
                part.training = training
                if rate:
                    setattr(part, _rate_name(part), rate)


def _likeliest_copies(parameter: Parameter, own: dict[str, Array]) -> list[str]:
    """A new norm's weight equals its running variance, and its bias its running mean."""

    def likeness(name: str) -> tuple[bool, bool]:
        return (
            name.endswith(_STATISTICS) == parameter.name.endswith(_STATISTICS),
            isinstance(own[name], torch.nn.Parameter) == isinstance(parameter.tensor, torch.nn.Parameter),
        )

    names = [name for name, tensor in own.items() if _is_copy(tensor, parameter.given)]
    best = max(map(likeness, names), default=None)
    return [name for name in names if likeness(name) == best]


def _rate_name(module: Any) -> str:
    return "p" if isinstance(module, torch.nn.modules.dropout._DropoutNd) else "dropout"


def _rate_in(module: Any) -> float:
    rate = getattr(module, _rate_name(module), 0)
    return rate if isinstance(rate, float) else 0
