"""Right solutions in a beginner's style, in which the tutor's tests make mistakes."""

SVM_LOOPS = '''\
def svm_loss_naive(W, X, y, reg):
    """The loss, and its gradient.

    One example at a time.
    """
    dW = np.zeros(W.shape)
    num_train = X.shape[0]
    loss = 0.0
    for i in range(num_train):
        scores = X[i].dot(W)
        correct = scores[y[i]]
        for j in range(W.shape[1]):
            if j == y[i]:
                continue
            margin = scores[j] - correct + 1  # delta is 1
            if margin > 0:
                loss += margin
                dW[:, j] += X[i]
                dW[:, y[i]] -= X[i]
    loss /= num_train
    dW /= num_train
    loss += reg * np.sum(W * W)
    dW += 2 * reg * W
    return loss, dW
'''
SVM_TABLES = """\
def svm_loss_vectorized(W, X, y, reg):
    N = len(y)
    scores = X @ W
    correct = scores[np.arange(N), y].reshape(N, 1)
    margins = np.maximum(0, scores - correct
                         + 1)
    margins[np.arange(N), y] = 0
    loss = margins.sum() / N + reg * np.sum(W**2)
    mask = (margins > 0).astype(float)
    mask[np.arange(N), y] = -mask.sum(axis=1)
    dW = X.T @ mask / N + 2 * reg * W
    return loss, dW
"""
SOFTMAX_LOOPS = """\
def softmax_loss_naive(W, X, y, reg):
    loss, dW = 0.0, np.zeros_like(W)
    for i in range(len(X)):
        s = X[i] @ W
        s = s - s.max()
        total = np.exp(s).sum()
        loss += np.log(total) - s[y[i]]
        p = np.exp(s) / total
        p[y[i]] -= 1
        dW += np.outer(X[i], p)
    return loss / len(X) + reg * np.sum(W**2), dW / len(X) + 2 * reg * W
"""
SOFTMAX_TABLES = """\
def softmax_loss_vectorized(W, X, y, reg):
    N = len(y)
    s = X @ W
    s = s - s.max(axis=1, keepdims=True)
    total = np.exp(s).sum(axis=1, keepdims=True)
    loss = np.sum(-s[np.arange(N), y] + np.log(total).ravel()) / N
    p = np.exp(s) / total
    p[np.arange(N), y] -= 1
    return loss + reg * np.sum(W**2), X.T @ p / N + 2 * reg * W
"""


def changed(source, *pairs):
    """`pairs` alternate old text and new."""
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    return source
