// Loaded before Vendure starts. In the channel named by HOLDING_CHANNEL an unpaid
// order holds its stock, as in a shop with its own strategy; the other channels
// keep Vendure's. So one server stands for both kinds of shop.

const { DefaultStockAllocationStrategy } = require('@vendure/core');

const byDefault = DefaultStockAllocationStrategy.prototype.shouldAllocateStock;

DefaultStockAllocationStrategy.prototype.shouldAllocateStock = function (ctx, from, to, order) {
  return ctx.channel.code === process.env.HOLDING_CHANNEL
    ? to === 'ArrangingPayment'
    : byDefault.call(this, ctx, from, to, order);
};
